"""Steering from a chat."""


def test_a_chat_cancels_a_task_and_resumes_it_with_a_note(chat):
    chat("start", text="Count the shop's orders.")
    assert chat.error("steer", task="brief", note="Go on.", cancel=True)["code"] == "usage"
    assert chat("steer", task="brief", cancel=True)["cancelled"]
    step = chat("next_step")["step"]
    assert (step["kind"], step["tool"]) == ("cancelled", "steer")
    assert not chat("steer", task="brief", note="Leave refunds out.")["cancelled"]
    assert "Leave refunds out." in chat("next_step")["step"]["instructions"]
