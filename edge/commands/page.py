"""`courtside page`: where the page is, for a phone to scan."""

import argparse

import segno

from edge.config import Config
from edge.errors import UserError
from edge.review.access import Site


def main(config: Config, arguments: argparse.Namespace) -> None:
    if config.web is None:
        raise UserError("No page is set up. Give --web, or a --config file that has web.")
    link = Site.parse(config.web).link
    segno.make(link).terminal(compact=True)
    print(link)
