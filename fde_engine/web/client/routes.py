"""The client's pages, by their paths below a link."""

from fde_engine.web.client import (
    approval,
    assumptions,
    checks,
    delivery,
    files,
    guesses,
    home,
    pictures,
    proposals,
    questions,
    requests,
)
from fde_engine.web.client.plain_errors import in_clients_words
from fde_engine.web.visit import Route

ROUTES = [
    Route("/", home.show),
    Route("/report", home.show_report),
    Route("/pictures/{blob}", pictures.show),
    Route("/questions", questions.show, in_clients_words(questions.post)),
    Route("/question/{id}", questions.show_workers, in_clients_words(questions.post_workers)),
    Route("/assumptions", assumptions.show, in_clients_words(assumptions.post)),
    Route("/heard", proposals.show, in_clients_words(proposals.post)),
    Route("/guesses", guesses.show, in_clients_words(guesses.post)),
    Route("/approve/{gate}", approval.show, in_clients_words(approval.post)),
    Route("/checks", checks.show_all),
    Route("/checks/{id}", checks.show, in_clients_words(checks.post)),
    Route("/delivery", delivery.show, in_clients_words(delivery.post)),
    Route("/delivery/{code}/{part}.zip", delivery.download),
    Route("/requests", requests.show, in_clients_words(requests.post)),
    Route("/files", files.show, in_clients_words(files.post)),
]
