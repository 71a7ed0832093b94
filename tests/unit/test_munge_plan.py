import base64

import pytest

from plugins.module_utils.errors import Refusal
from plugins.module_utils.munge import key
from plugins.plugin_utils.munge import plan

KEY, OTHER = bytes(range(100)), b"k" * 32


def key_action(current, given, replace):
    found = current and {"size": len(current), "digest": key.digest(current), "private": True}
    return plan.key_action("/k", found, given and key.digest(given), replace)


def test_base64_as_editors_save_it():
    wrapped = "\ufeff" + base64.encodebytes(KEY).decode().replace("\n", "\r\n")
    assert key.given_key(wrapped, []) == KEY


@pytest.mark.parametrize(
    ("text", "from_file", "message"),
    [
        ("my secret phrase!", None, "munge_key is not base64"),
        ("c2VjcmV0", None, "munge_key holds a key of 6 bytes"),
        (None, "", "munge_key_file holds a key of 0 bytes"),
        ("c2VjcmV0", "c2VjcmV0", "both set"),
    ],
)
def test_a_malformed_key_is_refused_and_not_quoted(text, from_file, message):
    with pytest.raises(Refusal, match=message) as refusal:
        key.given_key(text, [] if from_file is None else [from_file])
    assert not text or text not in str(refusal.value)


@pytest.mark.parametrize(
    ("current", "given", "replace", "action"),
    [
        (None, None, False, "generate"),
        (KEY, None, False, "keep"),
        (KEY, None, True, "keep"),
        (KEY, KEY, False, "keep"),
        (None, KEY, False, "install"),
        (OTHER, KEY, True, "install"),
        (b"short", None, True, "generate"),
    ],
)
def test_which_key_wins(current, given, replace, action):
    assert key_action(current, given, replace) == action


@pytest.mark.parametrize(("current", "given"), [(OTHER, KEY), (b"short", None)])
def test_a_key_in_use_needs_the_users_word(current, given):
    with pytest.raises(Refusal, match="munge_replace_key=true"):
        key_action(current, given, False)
