from fde_engine.engagement.lifecycle import PHASES, can_move


def reachable(source, move):
    return [target for target in PHASES if can_move(source, move, target)]


def test_the_machine_advances_one_step_goes_back_to_any_and_stops_from_anywhere():
    for index, phase in enumerate(PHASES):
        assert reachable(phase, "advance") == list(PHASES[index + 1 : index + 2])
        assert reachable(phase, "back") == list(PHASES[:index])
        assert reachable(phase, "stop") == ([] if phase == "retro" else ["retro"])


def test_only_advancing_has_a_gate():
    assert not can_move("plan", "advance", "prototype", lambda: False)
    assert can_move("plan", "back", "intake", lambda: False)
