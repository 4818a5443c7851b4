"""Which request has which number, when writers who had not seen each other gave two of them the same one."""

from fde_engine.engagement.facts import PhaseEntered, Requested, RequestWithdrawn
from fde_engine.engagement.state import Entry, State


def add_request(state: State, entry: Entry[Requested]) -> None:
    if entry.fact.id in state.requests:
        entry = _numbered(entry, state.next_request_number)
    state.requests[entry.fact.id] = entry


def withdraw_request(state: State, entry: Entry[RequestWithdrawn]) -> None:
    meant = _with_key(state, entry.fact.request_key)
    state.withdrawn[meant.id if meant else entry.fact.request] = entry


def number_for_round(state: State, move: PhaseEntered) -> None:
    """The round's plan cites its request by the number that its writer knew, so the request gets that number back."""
    meant = _with_key(state, move.request_key)
    if meant is None or meant.number == move.round or {meant.number, move.round} & state.round_starts.keys():
        return
    swapped = {meant.number: move.round, move.round: meant.number}
    new = {
        id: _numbered(entry, swapped.get(entry.fact.number, entry.fact.number)) for id, entry in state.requests.items()
    }
    state.requests = {entry.fact.id: entry for entry in new.values()}
    state.withdrawn = {new[id].fact.id if id in new else id: entry for id, entry in state.withdrawn.items()}


def _with_key(state: State, key: str) -> Requested | None:
    return next((entry.fact for entry in state.requests.values() if key and entry.fact.key == key), None)


def _numbered(entry: Entry[Requested], number: int) -> Entry[Requested]:
    return entry._replace(fact=entry.fact.model_copy(update={"number": number}))
