"""Mail in both formats: what is read from it, and whose words are whose."""

import email.policy
import io
from base64 import b64encode

import pytest
from PIL import Image

from fde_engine.documents.turns import Turn, read_turns
from fde_engine.errors import FdeError
from fde_engine.intake.extract import extract
from fde_engine.intake.extraction import InnerFile, ReadOptions
from fde_engine.intake.mail_files import open_mail
from tests.intake.mails import compound_file, mail, properties


def mail_body(name, data):
    return open_mail(name, data, ReadOptions()).body


def turns_of(body, **options):
    return read_turns(extract("reply.eml", mail(body, **options).as_bytes()).text)


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"\r\n"])
def test_a_mail_gives_its_subject_its_words_and_its_attachments(start):
    data = mail("The budget is €12,500.", {"dates.txt": b"Launch on 3 May."}).as_bytes(policy=email.policy.SMTP)
    result = extract("budget.eml", start + data.replace(b"base64", b"base64  "))
    assert result.text.startswith("# Budget für März\n")
    assert read_turns(result.text) == [Turn("Kim Park", "2026-03-02 09:15", "The budget is €12,500.")]
    assert result.inner == (InnerFile("dates.txt", b"Launch on 3 May."),) and not result.warnings


@pytest.mark.parametrize("charset", ["iso-2022-jp", "shift_jis", "euc-jp"])
def test_a_mail_is_read_in_the_encoding_that_it_declares(charset):
    assert turns_of("品名と在庫", charset=charset)[0].words == "品名と在庫"


def test_an_unknown_encoding_does_not_lose_the_body():
    assert mail_body("a.eml", "Content-Type: text/plain; charset=unheard-of\n\nCafé\n".encode()) == "Café\n"


def test_a_body_in_two_versions_is_read_once_and_the_picture_in_either_is_kept():
    message = mail("Forty loans.")
    message.add_alternative("<p>Forty loans.</p>", "html")
    message.get_payload(1).add_related(b"picture", "image", "png", cid="<1>")
    result = extract("a.eml", message.as_bytes())
    assert result.text.count("Forty loans.") == 1 and result.inner == (InnerFile("attachment-1.png", b"picture"),)


def test_a_picture_that_is_written_into_the_html_is_kept():
    picture = io.BytesIO()
    Image.linear_gradient("L").save(picture, "PNG")
    message = mail("See the form.")
    message.add_alternative(f'<img src="data:image/png;base64,{b64encode(picture.getvalue()).decode()}">', "html")
    result = extract("a.eml", message.as_bytes())
    assert len(result.pictures) == 1 and [turn.words for turn in read_turns(result.text)] == ["See the form."]


def test_flowed_lines_are_joined():
    data = b"Content-Type: text/plain; format=flowed\n\n> How many \n> members?\nAbout \neighty.\n"
    assert mail_body("a.eml", data) == "> How many members?\nAbout eighty.\n"


def test_a_mail_that_is_attached_to_another_is_a_mail_of_its_own():
    outer = mail("See below.")
    outer.add_attachment(mail("The brief."))
    (inner,) = extract("a.eml", outer.as_bytes()).inner
    assert inner.name == "forwarded-1.eml" and mail_body(inner.name, inner.data) == "The brief.\n"


def test_a_mail_that_is_cut_short_says_so():
    data = mail("Hello.", {"a.txt": b"words " * 100}).as_bytes()
    assert "a.eml is cut short" in extract("a.eml", data[:-200]).warnings[0]


QUOTING = {
    "gmail": "On Mon, Mar 2, 2026 at 8:00 AM Lee Chan <lee@example.com> wrote:\n\n> How many?",
    "wrapped": "On Mon, Mar 2, 2026 at 8:00 AM Lee Chan <\nlee@example.com> wrote:\n> How many?",
    "apple": "> On 2 Mar 2026, at 08:00, Lee Chan <lee@example.com> wrote:\n>\n> How many?",
    "german": "Am 02.03.26 um 08:00 schrieb Lee Chan:\n> How many?",
    "french": "Le lun. 2 mars 2026 à 08:00, Lee Chan <lee@example.com> a écrit :\n> How many?",
    "tabs": "On 2 Mar 2026 at 08:00, Lee Chan <lee@example.com <mailto:lee@example.com> > wrote:\n\n\tHow many?",
    "outlook": "________________\nFrom: Lee Chan <lee@example.com>\nSent: 2 March 2026 08:00\nTo: Kim\n\nHow many?",
    "forward": "---- Forwarded message ----\nFrom: Lee Chan <lee@example.com>\nDate: 2 Mar 2026\nTo: Kim\n\nHow many?",
}


@pytest.mark.parametrize("style", QUOTING)
def test_an_earlier_mail_is_marked_as_quoted_and_no_word_of_it_is_lost(style):
    own, *earlier = turns_of(f"Eighty.\n-- \nKim\n\n{QUOTING[style]}\n")
    assert (own.speaker, own.words, own.quoted) == ("Kim Park", "Eighty.\n--\nKim", False)
    assert [(turn.speaker, turn.quoted) for turn in earlier] == [("Lee Chan", True)]
    assert earlier[0].words.replace(">", " ").split() == QUOTING[style].replace(">", " ").split()


def test_answers_between_quoted_questions_are_the_senders_own():
    turns = turns_of("On 1 May 2026, Lee wrote:\n> How many?\n\nEighty.\n\n> When?\n>> Soon, I said.\nIn May.\n")
    assert [(turn.speaker, turn.words.splitlines()[-1], turn.quoted) for turn in turns] == [
        ("Lee", "How many?", True),
        ("Kim Park", "Eighty.", False),
        ("Lee", "When?", True),
        ("", "Soon, I said.", True),
        ("Kim Park", "In May.", False),
    ]


def test_a_quotation_in_html_is_marked_too():
    turns = turns_of("<p>Eighty.</p><blockquote>How many?</blockquote>", subtype="html")
    assert [(turn.words, turn.quoted) for turn in turns] == [("Eighty.", False), ("How many?", True)]


def outlook_mail():
    attached = properties(24, {0x0037: "Brief", 0x0C1A: "Lee", 0x1000: "Lend tools."})
    return compound_file(
        properties(
            32,
            {0x0037: "Budget", 0x0C1A: "Kim Park", 0x0C1F: "kim@example.com", 0x1000: "It is 12,500.\r\n"},
            {0x0039: 134_169_165_000_000_000},
        )
        | {
            "__attach_version1.0_#00000000": properties(8, {0x3707: "dates.txt"}) | {"__substg1.0_37010102": b"3 May"},
            "__attach_version1.0_#00000001": properties(8) | {"__substg1.0_3701000D": attached},
            "__attach_version1.0_#00000002": properties(8, {0x3707: "cloud.xlsx"}),
        }
    )


def test_an_outlook_mail_gives_its_words_its_files_and_an_attached_mail():
    result = extract("budget.msg", outlook_mail())
    assert read_turns(result.text) == [Turn("Kim Park", "2026-03-02 09:15", "It is 12,500.")]
    dates, brief = result.inner
    assert dates == InnerFile("dates.txt", b"3 May")
    assert read_turns(extract(brief.name, brief.data).text) == [Turn("Lee", "", "Lend tools.")]
    assert "holds cloud.xlsx only as a link" in result.warnings[0]


def test_an_outlook_mail_with_only_html_is_read_in_its_code_page():
    html = {"__substg1.0_10130102": "<p>kırk beş</p>".encode("iso8859-9")}
    assert mail_body("a.msg", compound_file(properties(32, numbers={0x3FDE: 28599}) | html)) == "kırk beş\n"


def test_an_outlook_mail_that_is_cut_short_is_refused():
    with pytest.raises(FdeError, match=r"Cannot read budget\.msg: it is damaged"):
        extract("budget.msg", outlook_mail()[:1500])


def test_text_that_is_only_named_like_a_mail_is_kept_as_written():
    assert extract("Point.msg", b"float64 x\nfloat64 y\n").text == "float64 x\nfloat64 y\n"
