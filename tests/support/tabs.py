from lxml import html


class Tab:
    """A page left open, whose form is sent as a browser would send it."""

    def __init__(self, client, address):
        self.client, self.address = client, address
        self._show(client.get(address))

    def save(self, **changes):
        """False unticks a box. If the form comes back, the tab then holds that one."""
        sent = {
            name: value for name, value in (self.values | changes).items() if value is not False
        }
        response = self.client.post(self.address, sent)
        if response.status_code == 200 and not response.streaming:
            self._show(response)
        return response

    def _show(self, response):
        for form in html.fromstring(response.text).xpath("//form[.//*[@name='once']]"):
            self.values = {
                name: value.removeprefix("\n").replace("\n", "\r\n")
                for name, value in form.form_values()
            }
