"""How large media may be."""

MAX_FILE_BYTES = 200 << 20
MAX_CONVERTED_BYTES = 1 << 30  # of all the files of one upload
MAX_PAGES = 50
MAX_AUDIO_MINUTES = 20
MAX_VIDEO_MINUTES = 10
MAX_ANIMATION_PIXELS = 150_000_000  # of all frames, once scaled down
