import os
from datetime import timedelta
from fractions import Fraction
from io import BytesIO

import av
import numpy as np
import pytest
from django.utils import timezone
from PIL import Image

from accounts.refusals import Invalid, TooLarge
from polls.core.converting import Unusable
from polls.core.drafting import duplicate_poll
from polls.core.erasure import erase_personal_data
from polls.core.lifecycle import close_poll, delete_poll, open_poll
from polls.crowd.media import converter, storage
from polls.crowd.media.limits import MAX_PAGES
from polls.crowd.pages import media as serving
from polls.models.media import Media, MediaPiece
from tests.fixtures import media as sample
from tests.fixtures.jobs import Hand, job_file
from tests.fixtures.people import api_client, count_everything


@pytest.fixture
def convert(tmp_path):
    """In this process: the outcome, and the parts' bytes by name."""

    def run(data):
        (tmp_path / "upload").write_bytes(data)
        (tmp_path / "parts").mkdir()
        outcome = converter.convert_file(tmp_path / "upload", tmp_path / "parts")
        parts = {path.name: path.read_bytes() for path in (tmp_path / "parts").iterdir()}
        assert not any(sample.SOURCE.encode() in part for part in parts.values())
        return outcome, parts

    return run


def image(data):
    return Image.open(BytesIO(data))


@pytest.mark.parametrize(("format", "codec"), [("wav", "pcm_s16le"), ("mp3", "libmp3lame"), ("ogg", "libopus")])
def test_sound_becomes_flac_with_no_further_loss(convert, format, codec):
    given = sample.sound(format=format, codec=codec)
    outcome, parts = convert(given)
    assert (sample.SOURCE.encode() in given, outcome["kind"]) == (True, "audio")
    with av.open(BytesIO(parts["audio.flac"])) as made:
        samples = np.hstack([frame.to_ndarray()[0] for frame in made.decode()])
        assert made.duration == pytest.approx(av.time_base, rel=0.05)
    assert format != "wav" or np.array_equal(samples, sample.tone())


@pytest.mark.parametrize(
    ("format", "codec", "sound_codec"),
    [("mp4", "libx264", "aac"), ("mov", "mpeg4", "pcm_s16le"), ("matroska", "libvpx-vp9", "libopus")],
)
def test_video_keeps_its_frames_sound_and_way_up(convert, format, codec, sound_codec):
    given = sample.video(format, codec, sound_codec, rotation=90)
    data = convert(given)[1]["video.mp4"]
    with av.open(BytesIO(data)) as made:
        assert [stream.codec_context.name for stream in made.streams] == ["h264", "aac"]
        frames = list(made.decode(video=0))
    assert (sample.SOURCE.encode() in given, len(frames), frames[0].rotation) == (True, 10, 90)
    assert frames[-1].to_image().getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=6)
    assert data.index(b"moov") < data.index(b"mdat")  # so it plays before it has all arrived
    assert format != "mp4" or (b"x264" in given, b"x264" in data) == (True, False)


def test_a_pdf_becomes_pages_at_200_dpi(convert):
    outcome, parts = convert(sample.pdf(pages=2))
    assert [image(parts[full]).size for _preview, full, *_size in outcome["pages"]] == [(1653, 2339)] * 2
    assert image(parts["2-full.webp"]).convert("L").getextrema() == (0, 255)


def test_a_scan_at_300_dpi_keeps_every_dot(convert):
    _outcome, parts = convert(sample.picture((2480, 3508)))
    assert (image(parts["1-full.webp"]).size, image(parts["1.webp"]).height) == ((2480, 3508), 1280)


def test_a_picture_in_a_videos_container_is_a_picture(convert):
    assert convert(sample.picture(format="AVIF"))[0]["kind"] == "picture"


def test_an_mp3_with_rubbish_at_its_end_plays(convert):
    assert (
        convert(sample.sound(format="mp3", codec="libmp3lame") + b"APETAGEX" + bytes(range(200)))[0]["kind"] == "audio"
    )


def test_a_tiff_keeps_its_pages(convert):
    outcome, _parts = convert(sample.picture(format="TIFF", colours=("red", "blue")))
    assert (outcome["kind"], len(outcome["pages"])) == ("document", 2)


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_still_moves(convert, format):
    made = image(convert(sample.picture(format=format, colours=("red", "blue"), duration=[200, 700]))[1]["1.webp"])
    made.seek(1)
    assert (*made.convert("RGB").getpixel((5, 5)), made.info["duration"]) == pytest.approx((0, 0, 255, 700), abs=6)


def test_a_drawing_keeps_its_text(convert):
    parts = convert(sample.drawing('<text y="30" font-family="Unheard Of">Hello</text>'))[1]
    assert image(parts["1.webp"]).convert("L").getextrema()[0] < 20


def test_a_drawing_cannot_show_a_file_of_the_server(convert, tmp_path):
    (own := tmp_path / "own.png").write_bytes(sample.picture())
    parts = convert(sample.drawing(f'<image href="{own}" width="50"/><image xlink:href="{own}" x="50" width="50"/>'))[1]
    assert image(parts["1.webp"]).convert("L").getextrema()[0] > 250


def test_a_playlist_cannot_play_a_file_of_the_server(convert, tmp_path):
    (tmp_path / "own.wav").write_bytes(sample.sound())
    with pytest.raises(av.FFmpegError):
        convert(b"ffconcat version 1.0\nfile own.wav\n")


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: sample.pdf(MAX_PAGES + 1), "media-too-many-pages"),
        (lambda: sample.video(rate=Fraction(1, 100)), "media-too-long"),
    ],
)
def test_what_is_past_a_limit_is_refused(convert, make, code):
    with pytest.raises(Unusable) as refusal:
        convert(make())
    assert refusal.value.code == code


def test_a_fault_names_its_file_and_nothing_is_stored(organisation, monkeypatch):
    with pytest.raises(Invalid, match=r"“b\.pdf” cannot be read"):
        storage.store_media(organisation, sample.uploads({"a.wav": sample.sound(), "b.pdf": b"%PDF-1.4 cut short"}))
    monkeypatch.setattr(storage, "MAX_FILE_BYTES", 10)
    with pytest.raises(TooLarge, match=r"“a\.wav” is larger"):
        storage.store_media(organisation, sample.uploads({"a.wav": sample.sound()}))
    assert not Media.objects.exists()


def stored(organisation, data, name="a.flac"):
    """As if it had been converted."""
    size, until = storage.PIECE_BYTES, timezone.now() + timedelta(hours=1)
    parts = {"other.webp": [0, 7], "audio.flac": [7, len(data)]}
    media = organisation.media.create(name=name, kind="audio", parts=parts, waits_until=until)
    whole = bytes(7) + data
    for number, start in enumerate(range(0, len(whole), size)):
        media.pieces.create(number=number, data=whole[start : start + size])
    return media, f"/media/{media.pk}/audio.flac"


def test_ranges(organisation, client, monkeypatch):
    monkeypatch.setattr(storage, "PIECE_BYTES", 10)
    monkeypatch.setattr(serving, "MAX_OPEN_RANGE", 400)
    _media, url = stored(organisation, data := os.urandom(1000))
    expected = {"0-0": (0, 1), "2-3": (2, 4), "5-700": (5, 701), "990-5000": (990, 1000), "100-": (100, 500)}
    for asked, (start, stop) in (expected | {"900-": (900, 1000), "-10": (990, 1000), "-5000": (0, 1000)}).items():
        reply = client.get(url, headers={"Range": f"bytes={asked}", "Accept-Encoding": "gzip"})
        assert (reply.status_code, reply["Content-Range"]) == (206, f"bytes {start}-{stop - 1}/1000")
        assert (reply.getvalue(), reply["Content-Length"]) == (data[start:stop], str(stop - start))
    for asked in ("", "bytes=5-2", "bytes=0-1,5-6", "lines=1-2", "bytes=-"):
        reply = client.get(url, headers={"Range": asked})
        assert (reply.status_code, reply["Content-Type"], reply.getvalue()) == (200, "audio/flac", data)
    assert [client.get(url, headers={"Range": f"bytes={asked}"}).status_code for asked in ("1000-", "-0")] == [416] * 2
    assert client.get(url.replace("audio", "video")).status_code == 404


def test_media_goes_with_the_last_job_that_shows_it(organisation, make_job, owner, client, monkeypatch):
    monkeypatch.setattr(storage, "PIECE_BYTES", 10)
    media, url = stored(organisation, bytes(1000), "alice.wav")
    poll = make_job([{"key": "a", "media": media.pk}, "b"], items_per_task=2)
    copy = duplicate_poll(poll, owner)
    Hand(poll, owner).work()
    close_poll(poll, owner)
    count_everything()
    erase_personal_data(poll, owner)
    storage.delete_unwanted_media()
    assert client.get(url).status_code == 200
    assert job_file(owner, poll, "pairs.jsonl")[0]["chosen"] == "alice.wav"
    delete_poll(copy, owner)
    assert client.get(url).status_code == 404
    storage.delete_unwanted_media()
    assert (MediaPiece.objects.count(), Media.objects.get().parts) == (0, {})
    client.force_login(owner)
    assert "has been erased" in client.get(f"/jobs/{poll.pk}/preview/?step=start").text
    with pytest.raises(Invalid, match="has been erased"):
        duplicate_poll(poll, owner)


def test_an_upload_waits_a_day_and_is_for_its_own_organisations_jobs(organisation, owner, stranger):
    (file,) = sample.uploads({"a.wav": sample.sound()})
    made = api_client(owner).post("/api/v1/media/", {"file": file}, format="multipart").json()

    def create(user, kind="crowd"):
        questions = [{"description": "Which words?", "media": made["id"], "options": ["a", "b"]}]
        return api_client(user).post("/api/v1/polls/", {"title": "T", "kind": kind, "questions": questions})

    storage.delete_unwanted_media()
    assert (create(stranger).status_code, create(owner, "ranked").status_code, Media.objects.count()) == (400, 400, 1)
    Media.objects.update(waits_until=timezone.now())
    storage.delete_unwanted_media()
    assert (create(owner).status_code, MediaPiece.objects.count()) == (400, 0)


def test_a_task_has_media_for_its_prompt_and_items_and_no_name(make_job, owner, client):
    poll, name = make_job([], opened=False), sample.SOURCE
    table = (
        f"prompt,prompt_image,system,audio\nRead it.,{name}.png,{name}-1,{name}.wav\nRead it.,{name}.png,{name}-2,\n"
    )
    file, *media = sample.uploads(
        {"a.csv": table.encode(), f"{name}.png": sample.picture(), f"{name}.wav": sample.sound()}
    )
    upload = api_client(owner).post(f"/api/v1/polls/{poll.pk}/items/", {"file": file, "media": media}, "multipart")
    assert upload.status_code == 201, upload.text
    open_poll(poll, owner)
    task = Hand(poll, owner).take()
    spoken, empty = sorted(task["options"], key=lambda option: option["empty"])
    assert (name in str(task), task["prompt_media"]["kind"], empty["empty"]) == (False, "picture", True)
    served = client.get(spoken["media"]["urls"][0])
    assert (served.getvalue()[:4], name in str(served.headers)) == (b"fLaC", False)
