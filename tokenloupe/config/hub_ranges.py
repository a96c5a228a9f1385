"""Reading the head of a file on the Hub without downloading the rest."""

lazy from huggingface_hub import constants, get_session, hf_hub_url, hf_raise_for_status
lazy from huggingface_hub.utils import build_hf_headers


class RemoteFile:
    def __init__(self, repository: str, path: str, revision: str | None, token: bool | None) -> None:
        self._address = hf_hub_url(repository, path, revision=revision)
        self._headers = build_hf_headers(token=token)
        self._at = 0

    def read(self, size: int) -> bytes:
        """The client's own readers would take the whole file from a mirror that ignores the range."""
        headers = self._headers | {"Range": f"bytes={self._at}-{self._at + size - 1}"}
        received = bytearray()
        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        with get_session().stream("GET", self._address, headers=headers, timeout=timeout) as response:
            if response.status_code == 416:
                return b""
            hf_raise_for_status(response)
            skipped = 0 if response.status_code == 206 else self._at
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) >= skipped + size:
                    break
        data = bytes(received[skipped : skipped + size])
        self._at += len(data)
        return data
