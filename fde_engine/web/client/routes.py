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
from fde_engine.web.client.pages import as_page
from fde_engine.web.client.plain_errors import in_clients_words
from fde_engine.web.visit import Route

ROUTES = [
    Route("/", as_page(home.show)),
    Route("/report", as_page(home.show_report)),
    Route("/pictures/{blob}", pictures.show),
    Route("/questions", as_page(questions.show), in_clients_words(questions.post)),
    Route("/question/{id}", as_page(questions.show_workers), in_clients_words(questions.post_workers)),
    Route("/assumptions", as_page(assumptions.show), in_clients_words(assumptions.post)),
    Route("/heard", as_page(proposals.show), in_clients_words(proposals.post)),
    Route("/guesses", as_page(guesses.show), in_clients_words(guesses.post)),
    Route("/approve/{gate}", as_page(approval.show), in_clients_words(approval.post)),
    Route("/checks", as_page(checks.show_all)),
    Route("/checks/{id}", as_page(checks.show), in_clients_words(checks.post)),
    Route("/delivery", as_page(delivery.show), in_clients_words(delivery.post)),
    Route("/delivery/{code}/{part}.zip", delivery.download),
    Route("/requests", as_page(requests.show), in_clients_words(requests.post)),
    Route("/files", as_page(files.show), in_clients_words(files.post)),
]
