from tallying import formats
from tests.support import DATA


def public_profile(name):
    return formats.read((DATA / name).read_bytes(), name).election.questions[0].profile
