"""The one way that a request which costs money reaches a provider: reserve, send, settle.

Pact's own calls and those of agent CLIs both come this way, and so does each retry.
"""

from collections.abc import Callable, Mapping
from contextlib import closing

from msgspec import Struct

from pactrun.models.bodies import Body, encode
from pactrun.models.call import CapReached
from pactrun.models.caps import Demand
from pactrun.models.governor import Account, Governor, Reservation
from pactrun.models.ledger import Recorded
from pactrun.models.meter import Meter, Outcome
from pactrun.models.providers import ROUTES, Wire
from pactrun.models.upstream import Head, Part, Upstream


class Outgoing(Struct, frozen=True):
    demand: Demand
    wire: Wire
    write: Callable[[int], Body]
    """The body, given the output limit that the governor allows."""
    query: str = ""
    headers: Mapping[str, str] = {}


class Sent(Struct, frozen=True):
    reservation: Reservation
    body: Body
    head: Head | None
    outcome: Outcome
    abandoned: bool
    """The sender stopped listening, so a reply that looks cut off is not the provider's doing."""

    def cut_short(self) -> CapReached | None:
        """The error for a reply that ran into its limit, if a cap and not the sender chose that limit."""
        reservation = self.reservation
        if self.outcome.ending == "length" and reservation.lowered_by:
            return reservation.lowered_by.cut_short(reservation.demand, reservation.max_output)
        return None


class Spender:
    """Sends the requests that `account` pays for."""

    def __init__(self, governor: Governor, account: Account, notice: Callable[[str], None]) -> None:
        self._governor, self._account, self._notice = governor, account, notice

    def send(
        self,
        upstream: Upstream,
        outgoing: Outgoing,
        *,
        tick: Callable[[], None],
        ended: Callable[[Sent], Recorded | None],
        relay: Callable[[Part], None] | None = None,
    ) -> Sent:
        """Raises CapReached, with nothing sent, if the request does not fit.

        `ended` runs however the request ends, also when `tick` or `relay` abandons it by raising. A reply
        that it returns is recorded in the transaction that pays for it. `relay` gets the whole response as
        it arrives; without one, reading stops as soon as the reply is over.
        """
        reservation = self._governor.reserve(self._account, outgoing.demand, tick=tick, notice=self._notice)
        body, meter, abandoned = outgoing.write(reservation.max_output), Meter(outgoing.wire), True
        route = ROUTES[outgoing.wire] + outgoing.query
        try:
            with closing(upstream.send(route, encode(body), tick, outgoing.headers)) as parts:
                for part in parts:
                    meter.feed(part)
                    if relay:
                        relay(part)
                    elif meter.over:
                        break
            abandoned = False
        finally:
            sent = Sent(reservation, body, meter.head, meter.outcome(), abandoned)
            self._close(sent, ended)
        return sent

    def _close(self, sent: Sent, ended: Callable[[Sent], Recorded | None]) -> None:
        """The provider charges for the call even if its reply cannot be kept."""
        reply = None
        try:
            reply = ended(sent)
        finally:
            if sent.outcome.free:
                self._governor.release(sent.reservation)
            else:
                self._governor.settle(sent.reservation, sent.outcome.usage, reply)
