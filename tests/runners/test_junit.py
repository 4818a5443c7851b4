from pathlib import Path

import pytest

from tests.runners.conftest import counts, outcomes

XML = """<testsuites>
  <testcase classname="top" name="outside any suite"><failure/></testcase>
  <testsuite name="cart">
    <testcase name="adds" file="cart.php"/>
    <testcase name="breaks"><error/></testcase>
    <testcase name="later"><skipped/></testcase>
  </testsuite>
</testsuites>"""


def report_of(project, files, output=b""):
    watcher = project.watcher("true")
    project.write(files, Path(watcher.environment({})["FDE_JUNIT"]))
    watcher.feed(output)
    return watcher.finish()


def test_every_case_counts_once_wherever_it_stands(project):
    report = report_of(project, {"a.xml": XML, "deeper/copy.xml": XML})
    assert outcomes(report) == {
        "top::outside any suite": "failed",
        "cart::adds": "passed",
        "cart::breaks": "failed",
        "cart::later": "skipped",
    }
    assert (report.runners, report.tests[0].file) == (("junit",), "cart.php")


def test_it_names_the_tests_that_the_output_only_counts(project):
    report = report_of(project, {"a.xml": XML}, b"4 examples, 2 failures, 1 pending")
    assert (report.runners, counts(report), report.is_named) == (("rspec",), (1, 2, 1), True)


def test_it_adds_to_the_tests_of_another_runner(project):
    assert counts(report_of(project, {"a.xml": XML}, b"5 passed in 0.1s")) == (6, 2, 1)


@pytest.mark.parametrize("text", ["", XML[:100], "not XML", '<?xml version="1.0" encoding="none"?><testsuite/>'])
def test_a_file_that_cannot_be_read_to_its_end_is_a_run_cut_short(project, text):
    assert report_of(project, {"a.xml": text}).cut_short


def test_other_files_are_no_run(project):
    assert report_of(project, {"coverage.xml": "<coverage/>", "log.txt": "", "folder.xml/a": ""}).runners == ()
