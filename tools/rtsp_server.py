"""Serves an H.264 MP4 at rtsp://me:PASSWORD@127.0.0.1:PORT/live, with GStreamer."""

import argparse

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")

from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402 (versions are chosen first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("video", "port", "password"):
        parser.add_argument(name)
    arguments = parser.parse_args()
    Gst.init(None)
    token, permissions = GstRtspServer.RTSPToken(), GstRtspServer.RTSPPermissions()
    token.set_string("media.factory.role", "user")
    for right in ("access", "construct"):
        permissions.add_permission_for_role("user", f"media.factory.{right}", True)
    factory, auth = GstRtspServer.RTSPMediaFactory(), GstRtspServer.RTSPAuth()
    factory.set_launch(f'( filesrc location="{arguments.video}" ! qtdemux ! rtph264pay name=pay0 )')
    factory.set_permissions(permissions)
    auth.add_basic(auth.make_basic("me", arguments.password), token)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=arguments.port)
    server.set_auth(auth)
    server.get_mount_points().add_factory("/live", factory)
    server.attach(None)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main()
