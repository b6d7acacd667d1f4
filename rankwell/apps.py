from django.apps import AppConfig
from django.core import checks

from rankwell.checks import unsafe_settings


class RankwellConfig(AppConfig):
    name = "rankwell"

    def ready(self) -> None:
        checks.register(unsafe_settings, checks.Tags.security)
