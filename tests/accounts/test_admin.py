import pytest
from allauth.mfa.models import Authenticator
from django.contrib import admin
from django.contrib.auth.models import Permission
from django.test import Client
from django.urls import reverse

from accounts.invitations import invite
from accounts.models import Action, ApiToken, Invitation, Membership, Organisation, PasswordMail, User
from accounts.recovery import password_link
from accounts.refusals import Conflict
from accounts.tokens import issue_token, user_with_token
from accounts.users import update_user
from tests.fixtures.accounts import PASSWORD, client_of, give_second_factor, try_password, who, with_password

MODELS = [User, Organisation, Membership, ApiToken, Invitation, PasswordMail, Action]


@pytest.fixture
def site(operator):
    return client_of(operator)


def url(subject, view):
    return reverse(
        f"admin:accounts_{subject._meta.model_name}_{view}", args=[] if isinstance(subject, type) else [subject.pk]
    )


def test_every_page_opens_for_the_operator_alone_and_shows_no_secret(site, organisation, owner, organiser):
    issue_token(with_password(owner), "Script")
    invite(organisation, owner, "new@example.org", "observer")
    owner.password_mails.create()
    secrets = [
        give_second_factor(owner),
        owner.password,
        ApiToken.objects.get().digest,
        Invitation.objects.get().digest,
    ]
    User.objects.filter(pk=organiser.pk).update(is_staff=True)
    organiser.user_permissions.set(Permission.objects.all())
    member, staff = client_of(owner), client_of(organiser)
    for model in MODELS:
        for address in (
            url(model, "changelist") + "?q=example",
            url(owner if model is User else model.objects.first(), "change"),
        ):
            page = site.get(address)
            assert [page.status_code, member.get(address).status_code, staff.get(address).status_code] == [
                200,
                302,
                403,
            ]
            assert not any(secret in page.text for secret in secrets)
    assert [each.post(url(owner, "recover")).status_code for each in (member, staff)] == [302, 403]


def test_no_model_of_a_library_is_in_the_admin():
    assert {model._meta.app_label for model in admin.site._registry} == {"accounts", "polls", "tallying"}


def test_the_log_cannot_be_altered(site, make_poll):
    make_poll()
    action = Action.objects.first()
    for address in (url(action, "change"), url(action, "delete"), url(Action, "add")):
        assert site.post(address, {"message": "Nothing", "post": "yes"}).status_code == 403


def test_a_new_organisation_gets_an_owner_who_can_come_to_sign_in(site, operator, client):
    assert "Owner" in site.get(url(Organisation, "add")).text
    made = site.post(url(Organisation, "add"), {"name": "Choir", "owner": "New@example.org"}, follow=True)
    assert "Make them a password link" in made.text
    member = Membership.objects.get()
    assert (member.organisation.name, member.user.email, member.role) == ("Choir", "new@example.org", "owner")

    link = site.post(url(member.user, "recover")).context["link"]
    client.post(client.get(link).url, {"password1": PASSWORD, "password2": PASSWORD})
    try_password(client, "new@example.org")
    assert who(client) == "new@example.org"
    site.post(url(member.organisation, "change"), {"name": "Chorus"})
    assert list(Action.objects.values_list("actor", "code")) == [
        (operator.email, code) for code in ("renamed", "password_link", "founded")
    ]


def test_the_operator_removes_a_second_factor_and_revokes_a_token(site, owner):
    give_second_factor(owner)
    token = issue_token(owner, "Script")
    assert site.get(url(owner, "recover")).status_code == 405
    site.post(url(owner, "recover"), {"second_factor": "1"})
    site.post(url(ApiToken, "changelist"), {"action": "revoke", "_selected_action": ApiToken.objects.get().pk})
    assert (Authenticator.objects.count(), user_with_token(token)) == (0, None)
    assert Action.objects.get().code == "second_factor_removed"


def test_members_are_added_changed_and_removed_but_the_last_owner_stays(site, organisation, owner):
    last = owner.memberships.get()
    for address in (url(last, "change"), url(last, "delete"), url(owner, "delete")):
        assert "only owner" in site.post(address, {"role": "observer", "post": "yes"}, follow=True).text

    site.post(url(User, "add"), {"email": "Next@example.org"})
    successor = User.objects.get(email="next@example.org")
    assert not successor.has_usable_password()
    site.post(url(Membership, "add"), {"organisation": organisation.pk, "user": successor.pk, "role": "observer"})
    site.post(url(successor.memberships.get(), "change"), {"role": "owner"})
    issue_token(owner, "Script")
    site.post(url(owner, "delete"), {"post": "yes"})
    assert list(organisation.memberships.values_list("user", "role")) == [(successor.pk, "owner")]
    assert not User.objects.filter(pk=owner.pk).exists()
    assert [action.code for action in Action.objects.all()] == ["member_removed", "role_changed", "member_added"]


def test_a_changed_address_replaces_the_old_one(site, owner, stranger):
    old, link = owner.email, password_link(with_password(owner))
    assert "already exists" in site.post(url(owner, "change"), {"email": stranger.email.upper()}).text
    site.post(url(owner, "change"), {"email": "Moved@example.org", "is_active": "on"})
    assert [try_password(Client(), email).status_code for email in (old, "moved@example.org")] == [200, 302]
    assert "link was invalid" in Client().get(link).text


def test_switching_off_ends_sessions_and_tokens(site, owner):
    session, token = client_of(owner), issue_token(owner, "Script")
    site.post(url(owner, "change"), {"email": owner.email})
    assert (who(session), user_with_token(token)) == (None, None)
    assert "switched off" in site.post(url(owner, "recover"), follow=True).text


def test_one_operator_always_remains(site, operator, owner):
    for address in (url(operator, "change"), url(operator, "delete")):
        form = {"email": operator.email, "is_active": "on", "post": "yes"}
        assert "shut yourself out" in site.post(address, form, follow=True).text
    site.post(url(owner, "change"), {"email": owner.email, "is_active": "on", "is_staff": "on"})
    client_of(owner).post(url(operator, "change"), {"email": operator.email, "is_active": "on"})
    with pytest.raises(Conflict):
        update_user(owner, operator, email=owner.email, is_active=True, is_staff=False)
    assert User.objects.get(is_superuser=True) == owner
