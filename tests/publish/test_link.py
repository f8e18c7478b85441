import signal
import subprocess
import threading
import time

import pytest

from edge.errors import CourtsideError, UserError
from edge.publish import embedded
from edge.publish import link as link_module
from edge.publish.address import Address
from edge.publish.link import Link
from edge.review.subscriber import Inbox
from tests.support import certificate_in, listening, payloads, wait_until
from tools.mosquitto import free_port


def connect(url, live=False, may_embed=False, name="cam"):
    return Link(Address.parse(url), name, live=live, may_embed=may_embed)


def test_an_embedded_broker_starts_and_delivers_everything_before_it_ends():
    url = f"mqtt://127.0.0.1:{free_port()}"
    link = connect(url, may_embed=True)
    with listening(url) as received:
        sent = [str(i).encode() * 100 for i in range(3000)]
        for payload in sent:
            link.send("tracks", payload)
        link.close(finished=True)
        wait_until(lambda: b"offline" in payloads(received, "status"))
    assert payloads(received, "tracks") == sent


def test_a_second_run_takes_over_when_the_firsts_embedded_broker_ends():
    url = f"mqtt://127.0.0.1:{free_port()}"
    first, second = (connect(url, may_embed=True, name=name) for name in ("one", "two"))
    first.close(finished=True)
    wait_until(lambda: second._embedded)
    with listening(url) as received:
        second.send("tracks", b"still here")
        wait_until(lambda: payloads(received, "tracks"))
        second.close(finished=True)


def test_status_and_info_are_restored_on_a_restarted_broker(mosquitto):
    with mosquitto() as broker:
        link = connect(broker.url, live=True)
        link.send("info", b"{}")
    with mosquitto(port=broker.port), listening(broker.url) as received:
        wait_until(lambda: payloads(received, "info") and b"online" in payloads(received, "status"))
        link.close(finished=True)


def test_a_frozen_broker_makes_a_live_link_drop_and_a_file_link_fail(mosquitto, monkeypatch):
    monkeypatch.setattr(link_module, "FILE_PATIENCE_S", 0.3)
    with mosquitto() as broker:
        live, file = connect(broker.url, live=True), connect(broker.url)
        broker.process.send_signal(signal.SIGSTOP)
        for _ in range(1000):
            live.send("tracks", bytes(100_000))
        assert live.dropped > 800
        with pytest.raises(CourtsideError, match="stopped taking messages"):
            for _ in range(1000):
                file.send("tracks", bytes(100_000))
        live.close(finished=True)
        file.close(finished=False)


def test_a_login_works_and_a_wrong_one_is_reported_without_the_password(mosquitto, tmp_path):
    subprocess.run(
        ["mosquitto_passwd", "-b", "-c", tmp_path / "users", "me", "r1ght@#"], check=True
    )
    with mosquitto(f"password_file {tmp_path / 'users'}") as broker:
        connect(f"mqtt://me:r1ght@#@127.0.0.1:{broker.port}").close(finished=True)
        with pytest.raises(UserError, match="refused") as refusal:
            connect(f"mqtt://me:wr0ng@127.0.0.1:{broker.port}")
    assert "wr0ng" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["ws", "mqtts", "wss"])
def test_websockets_and_verified_tls(mosquitto, tmp_path, monkeypatch, scheme):
    port, (certificate, key) = free_port(), certificate_in(tmp_path)
    settings = f"allow_anonymous true\nlistener {port} 127.0.0.1\nsocket_domain ipv4\n"
    settings += "protocol websockets\n" * scheme.startswith("ws")
    settings += f"certfile {certificate}\nkeyfile {key}\n" * (scheme != "ws")
    with mosquitto(settings) as broker, listening(broker.url) as received:
        url = f"{scheme}://127.0.0.1:{port}"
        if scheme != "ws":
            with pytest.raises(UserError, match="certificate verify failed"):
                connect(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        link = connect(url)
        link.send("tracks", b"hello")
        link.close(finished=True)
        wait_until(lambda: payloads(received, "tracks") == [b"hello"])


def test_a_file_link_that_is_down_at_the_end_closes_once_the_broker_is_back(mosquitto):
    with mosquitto() as broker:
        link = connect(broker.url)
    wait_until(lambda: not link._connection.connected.is_set())
    with mosquitto(port=broker.port), listening(broker.url) as received:
        link.close(finished=True)
        wait_until(lambda: b"offline" in payloads(received, "status"))


def test_the_embedded_broker_hangs_up_on_a_subscriber_who_stops_reading(monkeypatch, caplog):
    monkeypatch.setattr(embedded, "STALLED_S", 0.5)
    address = Address(port=free_port())
    broker = embedded.EmbeddedBroker(address)
    link, inbox = connect(str(address)), Inbox(address, "cam")
    inbox.connection.open()
    assert inbox.take(5).payload == b"online"
    for _ in range(1600):  # the inbox holds 1000, and then reads no more
        link.send("tracks", bytes(40_000))
    time.sleep(1.5)
    while inbox.take(0.5) and inbox.connection.connected.is_set():
        pass
    assert "Lost the broker" in caplog.text
    link.close(finished=True)
    inbox.close()
    broker.close()


def test_the_embedded_broker_outlasts_a_slow_subscribers_backlog():
    address = Address(port=free_port())
    link, inbox = connect(str(address), may_embed=True), Inbox(address, "cam")
    inbox.connection.open()
    assert inbox.take(5).payload == b"online"
    for _ in range(2500):  # the inbox holds 1000, and then reads no more
        link.send("tracks", bytes(4000))
    closing = threading.Thread(target=link.close, args=[True])
    closing.start()
    time.sleep(2)
    kinds = [inbox.take(5).kind for _ in range(2501)]
    closing.join()
    inbox.close()
    assert kinds == ["tracks"] * 2500 + ["status"]


def test_a_live_link_that_is_refused_says_so_once_and_carries_on(mosquitto, caplog):
    with mosquitto("allow_anonymous false") as broker:
        link, started = connect(broker.url, live=True), time.monotonic()
        for _ in range(5000):
            link.send("tracks", b"x")
            link.send("events", b"x")
        assert time.monotonic() - started < 2
        assert link.dropped == 10_000 - link_module.MOST_UNACKNOWLEDGED
        time.sleep(1.5)
        link.close(finished=True)
    assert caplog.text.count("Not authorized") == 1
