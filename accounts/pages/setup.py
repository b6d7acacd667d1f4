"""The page behind the one-time link that sets up the first account."""

from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth.password_validation import password_validators_help_texts, validate_password
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.utils.translation import gettext_lazy as _

from accounts.first_account import create_operator, is_setup_code


class SetupForm(forms.Form):
    email = forms.EmailField(label=_("Your e-mail address"), max_length=254)
    password = forms.CharField(
        label=_("A password"),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=" ".join(password_validators_help_texts()),
    )
    organisation = forms.CharField(label=_("Your organisation's name"), max_length=254, required=False)


def setup(request: HttpRequest, code: str) -> HttpResponse:
    if not is_setup_code(code):
        raise Http404
    form = SetupForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    email, password, organisation = (form.cleaned_data[name] for name in form.fields)
    return perform_login(request, create_operator(email, password, organisation or email))


urlpatterns = [path("setup/<slug:code>/", setup, name="setup")]
