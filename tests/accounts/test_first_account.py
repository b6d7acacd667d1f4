import pytest

from accounts.first_account import create_operator, setup_link
from accounts.models import ApiToken, Organisation, User
from accounts.refusals import Conflict
from accounts.tokens import issue_token, revoke_tokens, user_with_token

FORM = {"email": "First@Example.org", "password": "correct horse battery", "organisation": "Chess club"}


def test_the_setup_link_works_once(db, client):
    link = setup_link()
    assert client.get("/setup/" + "0" * 40 + "/").status_code == 404
    assert client.post(link, FORM | {"password": "password"}).status_code == 200
    assert client.post(link, FORM).status_code == 302

    operator = User.objects.get()
    assert (operator.email, operator.is_superuser) == ("first@example.org", True)
    assert operator.memberships.get().organisation.name == "Chess club"
    assert client.post(link, FORM | {"email": "second@example.org"}).status_code == 404
    assert setup_link() is None


def test_the_first_account_adopts_the_demonstration_and_no_other_organisation(stranger, client):
    demonstration = Organisation.objects.create(name="Demonstration")
    client.post(setup_link(), FORM)
    assert User.objects.get(is_superuser=True).memberships.get().organisation == demonstration


def test_a_token_is_stored_hashed_and_can_be_revoked(owner):
    token = issue_token(owner, "Script")
    assert user_with_token(token) == owner
    assert token[3:] not in str(list(ApiToken.objects.values()))
    revoke_tokens(owner.api_tokens.all())
    assert user_with_token(token) is None


def test_a_second_request_that_passed_the_check_of_the_link_makes_no_operator(db):
    create_operator("first@example.org", FORM["password"], "Chess club")
    with pytest.raises(Conflict):
        create_operator("second@example.org", FORM["password"], "Chess club")
    User.objects.update(is_superuser=False)
    assert setup_link() is None


def test_a_user_from_the_command_line_becomes_the_operator_and_names_their_organisation(owner, client):
    client.post(setup_link(), FORM | {"email": owner.email})
    assert User.objects.get().is_superuser
    assert Organisation.objects.get().name == "Chess club"
