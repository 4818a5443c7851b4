"""A loopback stand-in for Fulcra, written from its client's source. It is not evidence about the live service."""

from tests.standin.faults import LOST
from tests.standin.service import StandIn
from tests.standin.wire import Reply, Request

__all__ = ["LOST", "Reply", "Request", "StandIn"]
