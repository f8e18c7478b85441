"""Starting and stopping the page's server, in a thread of its own."""

import logging
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from edge.config import Config
from edge.publish.board import Noticeboard
from edge.review.access import Site, token_path

log = logging.getLogger(__name__)


def serve_page(config: Config, boards: Sequence[Noticeboard], stack: ExitStack) -> None:
    if config.web is None:
        return
    from edge.review.server import Server  # slow to import, and often not wanted

    site = Site.parse(config.web)
    stack.callback(Server(site, config, boards).close)
    if site.token and not sys.stderr.isatty():  # a log is no place for the token
        log.info("The page is at %s?token= and then the word in %s.", site.address, token_path())
    else:
        log.info("The page is at %s", site.link)
