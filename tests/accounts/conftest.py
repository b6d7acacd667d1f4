import pytest

from tests.fixtures.elections import MailServer


@pytest.fixture
def smtp(settings):
    with MailServer() as server:
        settings.EMAIL_URL, settings.EMAIL_BACKEND = server.url, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server


@pytest.fixture
def operator(django_user_model):
    return django_user_model.objects.create_superuser("operator@example.org")
