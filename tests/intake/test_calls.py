"""Captions and exported transcripts, as turns."""

import pytest

from fde_engine.documents.turns import Turn, read_turns
from fde_engine.intake.extract import extract
from fde_engine.intake.extraction import ReadOptions
from fde_engine.intake.transcripts import with_turns
from tests.intake.files import document

ASKED, TOLD, AGAIN = "Who types them in?", "It must cost <5k & handle >100.", "And on Sundays?"
CALL = [Turn("Kim Park", "00:00:03", ASKED), Turn("Lee", "00:01:08", TOLD), Turn("Kim Park", "01:02:14", AGAIN)]
TIMES = ["00:00:03.120 --> 00:00:07.900", "01:08.200 --> 01:14.050 align:start", "1:2:14.6 --> 1:2:19.3"]


def each(line):
    return "".join(line.format(n=n, span=TIMES[n - 1], **turn._asdict()) for n, turn in enumerate(CALL, 1))


EXPORTS = {
    "zoom.vtt": "WEBVTT\n\n" + each("{n}\n{span}\n{speaker}: {words}\n\n"),
    "teams.vtt": "WEBVTT\n\nNOTE language:en\n\n" + each("a1f/{n}-0\n{span}\n<v {speaker}>{words}</v>\n\nNOTE 0.9\n\n"),
    "call.srt": each("{n}\n{span}\n<i>{speaker}:</i> {words}\n\n").replace(".120", ",120"),
    "tight.srt": each("{n}\n{span}\n[{speaker}]: {words}\n"),
    "stamped.txt": each("[{time}] {speaker}: {words}\n"),
    "chat.txt": each("{time}\t{speaker}:\t{words}\n"),
    "after.md": each("**{speaker}** ({time}): {words}\n\n"),
    "above.txt": each("{speaker}  {time}\n{words}\n\n"),
    "saved.txt": each("[{speaker}] {time}\n{words}\n\n"),
    "meet.txt": each("{time}\n\n{speaker}: {words}\n"),
}


def read(name, text):
    return with_turns(name, extract(name, text if isinstance(text, bytes) else text.encode()))


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_tools_export_gives_the_same_turns(name, encoding):
    result = read(name, EXPORTS[name].replace("\n", "\r\n").encode(encoding))
    assert read_turns(result.text) == CALL and result.summary == "3 turns by Kim Park, Lee"


def test_a_transcript_in_a_word_file_has_turns():
    data = document("Kick-off", "Kim   0:03\nWho types?\nLee   0:09\nI do.\nKim   0:12\nThank you.")
    assert read_turns(read("call.docx", data).text)[1] == Turn("Lee", "00:00:09", "I do.")


def test_a_sentence_over_several_captions_is_one_turn_and_two_voices_in_one_caption_are_two():
    cues = ["<v Kim>The budget\nis forty</v>", "<v Kim>thousand.</v> <v.loud Lee>R&amp;D too?</v>"]
    text = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert read_turns(read("a.vtt", text).text) == [
        Turn("Kim", "00:00:00", "The budget is forty thousand."),
        Turn("Lee", "00:00:01", "R&D too?"),
    ]


def test_words_before_a_colon_are_not_always_a_speaker():
    (turn,) = read_turns(read("a.srt", "1\n00:00:01,000 --> 00:00:03,000\nThe price is this: nine.\n").text)
    assert (turn.speaker, turn.words) == ("", "The price is this: nine.")


def test_notes_around_a_transcript_are_kept_and_put_in_nobodys_mouth():
    text = "# Kick-off\nDate: 2 March\n\n" + each("{speaker}: {words}\n") + "\n## To do\nOrder a scanner.\n"
    result = read("notes.md", text).text
    assert read_turns(result) == [turn._replace(time="") for turn in CALL]
    assert result.startswith("# Kick-off\nDate: 2 March\n") and result.endswith("## To do\nOrder a scanner.\n")


@pytest.mark.parametrize(
    "text",
    [
        "Name: Drill\nStock: 4\nName: Saw\nStock: 2\n",
        "Goal: Lend tools.\nBudget: It is small.\nRisk: Nobody comes.\n",
        "10:00:01 INFO: Started.\n10:00:02 ERROR: Failed.\n10:00:03 INFO: Stopped.\n",
    ],
)
def test_fields_and_logs_are_kept_as_written(text):
    assert read("notes.txt", text).text == text


def test_captions_in_another_code_page_say_what_was_assumed_and_take_the_right_one():
    data = "1\n00:00:01,000 --> 00:00:03,000\nAyda kırk beş lira.\n".encode("cp1254")
    assert "Windows-1252 was assumed" in extract("a.srt", data).warnings[0]
    assert read_turns(extract("a.srt", data, ReadOptions("cp1254")).text)[0].words == "Ayda kırk beş lira."


def test_captions_without_times_are_read_as_text_and_say_so():
    result = read("a.vtt", "WEBVTT\n\nJust words.\n")
    assert "Just words." in result.text and "no captions with times" in result.warnings[0]
