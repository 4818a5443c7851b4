"""A client's page, whose form is filled in and sent as a browser would."""

from urllib.parse import urljoin

import lxml.html


class Opened:
    def __init__(self, served, response):
        self._served, self.status, self.url = served, response.status_code, str(response.url)
        self.html = lxml.html.fromstring(response.text)
        self.text = " ".join(self.html.body.text_content().split())

    @property
    def problem(self):
        return " ".join(self.html.xpath("string(//*[@role='alert'])").split())

    @property
    def typed(self):
        return [box.text.removeprefix("\n") for box in self.html.xpath("//textarea")]

    def address(self, name):
        return urljoin(self.url, self.html.xpath("//a[starts-with(., $name)]/@href", name=name)[0])

    def follow(self, name):
        """A link to a part of the same page gives that page."""
        return opened(self._served, self.address(name))

    def send(self, button, *words, choose=(), files=None):
        """`words` go in the boxes, in order. `choose` holds, for each set of choices in order, a label or None."""
        (form,) = self.html.forms
        data = {}
        for field in form.xpath(".//input[@type='hidden']"):
            data.setdefault(field.name, []).append(field.value)
        for box, text in zip(form.xpath(".//textarea"), words, strict=False):
            data[box.name] = text
        groups = dict.fromkeys(form.xpath(".//label/input/@name"))
        for name, label in zip(groups, choose, strict=False):
            if label:
                (data[name],) = form.xpath(".//label[contains(., $of)]/input[@name=$name]/@value", of=label, name=name)
        (pressed,) = form.xpath(".//button[.=$name]", name=button)
        if pressed.get("name"):
            data[pressed.get("name")] = pressed.get("value")
        uploads = [(form.xpath(".//input[@type='file']/@name")[0], file) for file in (files or {}).items()]
        response = self._served.http.post(urljoin(self.url, form.action or ""), data=data, files=uploads or None)
        return Opened(self._served, response)


def opened(served, url):
    return Opened(served, served.http.get(url))
