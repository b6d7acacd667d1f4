"""Sound as FLAC, and video as H.264 and AAC in MP4, which every browser plays. Only sound and frames are kept.

One format for all also means that no system stands out by its own. FLAC adds no loss to what a listener is to judge.
"""

from pathlib import Path
from typing import Any

import av
from av.bitstream import BitStreamFilterContext
from av.stream import Disposition

from polls.core.converting import Converted, Unusable
from polls.crowd.media.limits import MAX_AUDIO_MINUTES, MAX_VIDEO_MINUTES

# No playlists, which name other files and hosts.
READING = {"format_whitelist": "wav,aiff,flac,mp3,aac,ogg,mov,matroska,avi", "protocol_whitelist": "file"}
# Without this the writer signs the file.
WRITING = {"fflags": "+bitexact"}
HIGHEST_RATE = 48_000
LONGEST_SIDE = 1920  # of a video that must be encoded anew
# Of H.264's units, the slices and parameter sets. The others hold such things as the encoder's name.
PICTURES_ONLY = "filter_units=pass_types=1|5|7|8"


def convert_recording(source: Path, folder: Path) -> Converted:
    with av.open(source, container_options=READING, metadata_errors="ignore") as given:
        # An album's cover counts as a video stream.
        video = next((each for each in given.streams.video if not each.disposition & Disposition.attached_pic), None)
        audio = next(iter(given.streams.audio), None)
        if video:
            with av.open(folder / "video.mp4", "w", container_options=WRITING | {"movflags": "+faststart"}) as made:
                tracks = [_video_track(source, video, made), *([Sound(audio, made, "aac")] if audio else [])]
                _transfer(given, tracks, MAX_VIDEO_MINUTES)
        elif audio:
            with av.open(folder / "audio.flac", "w", container_options=WRITING) as made:
                _transfer(given, [Sound(audio, made, "flac")], MAX_AUDIO_MINUTES)
        else:
            raise Unusable("not-media")
    return {"kind": "video" if video else "audio", "pages": []}


def _transfer(given: Any, tracks: list[Any], minutes: int) -> None:
    by_index = {track.source.index: track for track in tracks}
    first: float | None = None
    for packet in given.demux([track.source for track in tracks]):
        # By the packets, as a header may state any length or none.
        if packet.pts is not None:
            seconds = float(packet.pts * packet.time_base)
            first = seconds if first is None else first
            if seconds - first > minutes * 60:
                raise Unusable("media-too-long", minutes=minutes)
        by_index[packet.stream.index].take(packet)
    if first is None:
        raise Unusable("not-media")
    for track in tracks:
        track.finish()


def _video_track(source: Path, video: Any, made: Any) -> Any:
    with av.open(source, container_options=READING, metadata_errors="ignore") as again:
        first = next(again.decode(again.streams[video.index]))
    # Other containers do not say when to decode each frame, which MP4 needs.
    plays = (
        video.codec_context.name == "h264" and first.format.name == "yuv420p" and "mp4" in video.container.format.name
    )
    return CopiedVideo(video, made) if plays else EncodedVideo(video, made, first)


class Sound:
    def __init__(self, source: Any, made: Any, codec: str) -> None:
        self.source, self.made = source, made
        layout = "mono" if source.channels == 1 else "stereo"
        rate, form = (min(source.rate, HIGHEST_RATE), "s16") if codec == "flac" else (HIGHEST_RATE, "fltp")
        self.target = made.add_stream(codec, rate=rate, layout=layout, format=form, options={"flags": "+bitexact"})
        self.keeps_time = codec != "flac"  # in step with the frames
        self.heard = False

    def take(self, packet: Any) -> None:
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            return  # as players do: many an MP3 starts or ends with a broken frame
        for frame in frames:
            self.heard = True
            if not self.keeps_time:
                frame.pts = None
            self.made.mux(self.target.encode(frame))

    def finish(self) -> None:
        if not self.heard:
            raise Unusable("not-media")
        self.made.mux(self.target.encode())


class CopiedVideo:
    """Takes no time, and loses nothing."""

    def __init__(self, source: Any, made: Any) -> None:
        self.source, self.made = source, made
        self.target = made.add_stream_from_template(source)
        self.filter = BitStreamFilterContext(PICTURES_ONLY, source, self.target)

    def take(self, packet: Any) -> None:
        for kept in self.filter.filter(packet) if packet.size else ():
            kept.stream = self.target
            self.made.mux(kept)

    def finish(self) -> None:
        """The filter holds nothing back."""


class EncodedVideo:
    def __init__(self, source: Any, made: Any, first: Any) -> None:
        self.source, self.made = source, made
        width = first.width * (source.sample_aspect_ratio or 1)
        scale = min(1, LONGEST_SIDE / max(width, first.height))
        options = {"preset": "veryfast", "crf": "20"}
        self.target = made.add_stream("libx264", rate=source.guessed_rate, options=options, time_base=source.time_base)
        # The encoder takes only even sizes.
        self.target.width, self.target.height = (max(2, int(side * scale) // 2 * 2) for side in (width, first.height))
        self.target.pix_fmt = "yuv420p"
        for name in () if first.format.is_rgb else ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(self.target.codec_context, name, getattr(first, name))
        self.target.set_display_rotation(first.rotation)

    def take(self, packet: Any) -> None:
        for frame in packet.decode():
            frame.pict_type = av.video.frame.PictureType.NONE  # or the encoder would keep the old key frames
            self.made.mux(self.target.encode(frame))

    def finish(self) -> None:
        self.made.mux(self.target.encode())
