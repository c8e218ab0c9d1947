"""Uses the app over its socket, with no browser: cheap enough for thousands of moves or a class."""

import json
import re
import struct
import time
import uuid
from urllib.parse import urlsplit

import numpy as np
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

PATIENCE_SECONDS = 600
_HELD_ARRAYS = 400


def flattened(items):
    for item in items:
        yield item
        yield from flattened(item.get("items", ()))


class Caller:
    """`parts` holds what the last run put on the page, by key, as the browser would get it."""

    def __init__(self, url, address=""):
        self.url, self.number, self.parts, self._held = url, 0, {}, {}
        self._address = urlsplit(f"/{address}")
        self._socket = connect(
            f"ws{url.removeprefix('http')}/_stcore/stream",
            subprotocols=["streamlit"],
            max_size=None,
            max_queue=None,
            compression=None,
            proxy=None,
            ping_interval=None,
        ).__enter__()
        self._page, self._widgets, self._http = "", {}, requests.Session()
        self._http.trust_env, self._http.headers["Connection"] = False, "close"
        self._rerun(BackMsg())
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._socket.close()

    def send(self, target, **gesture):
        return self.send_all({"target": target, **gesture})

    def send_all(self, *gestures):
        """Several at once, as when the user is quicker than the page."""
        first, self.number = self.number + 1, self.number + len(gestures)
        return self._post(*({**each, "number": n} for n, each in enumerate(gestures, first)))

    def download(self, label, panel="download", after=(), before=()):
        click = {"target": panel, "name": label, "value": True, "download": True}
        return self.send_all(*after, click, *before).wait().saved_file()

    def saved_file(self):
        assert self.parts["channel"]["files"], self.problem
        (key,) = self.parts["channel"]["files"]
        return self._http.get(f"{self.url}/{self._folder}/files/{key}").content

    def cancel(self):
        """Waits for the progress bar."""
        assert self.shows_progress(), "the work ended before it could be cancelled"
        return self.press_cancel()

    def shows_progress(self):
        """Waits for the progress bar, or else for the end of the run."""
        if "cancel" not in self._widgets:
            self.wait(until="cancel")
        return "cancel" in self._widgets

    def press_cancel(self):
        message = BackMsg()
        message.rerun_script.widget_states.widgets.add(
            id=self._widgets["cancel"], trigger_value=True
        )
        self._rerun(message)
        return self.wait()

    def go_to(self, path):
        """`path` is one of `pages`."""
        self._page, self._address = self.pages[path], urlsplit(f"/{path}")
        self._rerun(BackMsg())
        return self.wait()

    @property
    def link(self):
        """What follows the server's own address in the address bar."""
        return f"{self.path}?{self.parts['answer']['address']}"

    @property
    def path(self):
        return next(path for path, page in self.pages.items() if page == self._page)

    def reloaded(self):
        """The caller that takes this one's place."""
        self.close()
        again = Caller(self.url, self.link)
        again.number = self.number
        return again.send("hello", token=self.parts["channel"]["token"], loaded=True).wait()

    def _post(self, *gestures):
        message = BackMsg()
        widget = message.rerun_script.widget_states.widgets.add(id=self._widgets["channel"])
        widget.json_value = json.dumps({"gestures": gestures})
        self._rerun(message)
        return self

    def set(self, name, value, panel="settings", dragging=False):
        return self.send(panel, name=name, value=value, dragging=dragging).wait()

    def move(self, name, value, until="pictures"):
        """Move a slider as the browser does, by a short run first. Returns with `until`."""
        gesture = self._short_run(name=name, value=value)
        is_drawn = self.parts.get(until, {}).get("received") == self.number
        self._post(gesture)
        return self if is_drawn or not until else self.wait(until)

    def drag(self, name, value):
        """With the button still down, the page runs only if the short run did not get through."""
        gesture = self._short_run(name=name, value=value, dragging=True)
        is_answered = self.parts["answer"]["received"] == self.number
        return self if is_answered else self._post(gesture).wait()

    def _short_run(self, **gesture):
        self.number += 1
        gesture |= {"target": "settings", "number": self.number}
        headers = {"X-Workspace": self.parts["channel"]["token"]}
        body = self._http.post(
            f"{self.url}/{self._folder}/live", json=[gesture], headers=headers
        ).content
        while body:
            end = 8 + struct.unpack_from("<Q", body)[0]
            _, body = self._unpack(body[8:end]), body[end:]
        return gesture

    def hover(self, row, token=None):
        headers = {"X-Workspace": token or self.parts["channel"]["token"]}
        return self._http.get(f"{self.url}/{self._folder}/item/{row}", headers=headers)

    def upload(self, name, content, wait=True, box="upload"):
        token = self._http.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
        file_id = uuid.uuid4().hex
        address = f"{self.url}/_stcore/upload_file/{self._session}/{file_id}"
        files, headers = {name: (name, content)}, {"X-Xsrftoken": token}
        self._http.put(address, files=files, headers=headers).raise_for_status()
        message = BackMsg()
        widget = message.rerun_script.widget_states.widgets.add(id=self._widgets[f"box:{box}"])
        widget.file_uploader_state_value.uploaded_file_info.add(
            name=name, file_id=file_id, size=len(content)
        )
        self._rerun(message)
        return self.wait() if wait else self

    def _rerun(self, message):
        self._widgets.pop("cancel", None)
        request = message.rerun_script
        request.page_name, request.query_string = self._address.path[1:], self._address.query
        request.page_script_hash = self._page
        self._socket.send(message.SerializeToString())

    def wait(self, until=None):
        """For the end of the run that has our last gesture, or only `until` a part of it is out."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            message = ForwardMsg.FromString(self._socket.recv(deadline - time.monotonic()))
            kind, key = message.WhichOneof("type"), None
            if kind == "new_session":
                self.parts, self._session = {}, message.new_session.initialize.session_id
            elif kind == "navigation":
                listed = message.navigation.app_pages
                self.pages = {page.url_pathname: page.page_script_hash for page in listed}
                self._page = message.navigation.page_script_hash
            elif kind == "delta":
                key = self._take(message.delta.new_element)
            finished = (
                kind == "script_finished"
                and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            )
            if finished or kind == "new_session":  # The button goes with its run.
                self._widgets.pop("cancel", None)
            current = any(part["received"] == self.number for part in self.parts.values())
            lacking = [key for key, part in self.parts.items() if not part["is_complete"]]
            if current and finished and lacking:  # A newer run overtook the arrays' message.
                self.send_all(*({"target": "resend", "key": key} for key in lacking))
            elif current and (finished or (until and key == until)):
                return self

    def _take(self, element):
        kind = element.WhichOneof("type")
        assert kind != "exception", "the page raised an exception"
        if kind == "file_uploader":
            box = re.search(r"-([a-z-]+)-\d+$", element.file_uploader.id)[1]
            self._widgets[f"box:{box}"] = element.file_uploader.id
        if kind == "button" and element.button.label == "Cancel":
            self._widgets["cancel"] = element.button.id
            return "cancel"
        if kind != "bidi_component":
            return None
        part = element.bidi_component
        self._folder = re.search(r"parts-\w+", part.js_content)[0]
        key = self._unpack(part.bytes)
        self._widgets[key] = part.id
        return key

    def _unpack(self, packed):
        start, found = 8 + struct.unpack_from("<Q", packed)[0], []

        def revive(value):
            if "$array" not in value:
                return value
            if value["offset"] is not None:
                array = np.frombuffer(
                    packed, value["type"], value["length"], start + value["offset"]
                )
                self._held[value["$array"]] = array
            self._held[value["$array"]] = array = self._held.pop(value["$array"], None)
            found.append(array is not None)
            return array

        header = json.loads(packed[8:start], object_hook=revive)
        self._held = dict(list(self._held.items())[-_HELD_ARRAYS:])
        self.parts[header["key"]] = header["content"] | {"is_complete": all(found)}
        return header["key"]

    def controls(self, type, panel="settings"):
        items = flattened(self.parts.get(panel, {}).get("items", ()))
        return {item["name"]: item for item in items if item["type"] == type}

    @property
    def problem(self):
        texts = self.controls("text", "message") | self.controls("text", "failure")
        return " ".join(text["value"] for text in texts.values())

    @property
    def labels(self):
        return self.parts["pictures"]["figures"][0]["dots"][0]["codes"]
