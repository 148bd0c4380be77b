import pytest
from hypothesis import given
from hypothesis import strategies as st

from mempalace.masking import mask

# Secrets are put together here so that scanners do not take this file for a leak.
RANDOM = "q7Lm2Xc9Vb4Nz8Kd1Rf6Tg3Hy5Jw0PsAeUoI"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))

SECRETS = [
    ("my token is {}, keep it", "ghp_" + RANDOM, "github token"),
    ("line\\n{}\\n", "github_pat_" + RANDOM, "github token"),
    ('OPENAI_API_KEY="{}"', "sk-proj-" + RANDOM, "api key"),
    ("{}", "sk_live_" + RANDOM, "api key"),
    ("id {} ok", "AKIA" + "JKQBMDXNEPLWCRTZ", "aws key"),
    ("?key={}&v=3", "AIza" + RANDOM, "google key"),
    ("{}", "xoxb-" + "2048-" + RANDOM, "slack token"),
    ("İİ ключ {}。", "hf_" + RANDOM, "hugging face token"),
    ("Token {}", "mpt_" + RANDOM + "-a_b2c3", "mempalace token"),
    ("cookie {};", f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}", "jwt"),
    ("before\n{}\nafter", f"{BEGIN}\n{KEY_LINE}\n{KEY_LINE}\nAb==\n{END}", "private key"),
    ('{{"private_key": "{}\\n"}}', f"{BEGIN}\\n{KEY_LINE}\\n{END}", "private key"),
    ("{}\n\nthat was cut short", f"{BEGIN}\r\n{KEY_LINE}", "private key"),
    ("https://hooks.slack.com/services/{}", "T01/B02/" + RANDOM, "webhook"),
    ("postgres://shop:{}@db.internal:5432/shop", "tulips", "password"),
    ("redis://:{}@cache", "p@ss4", "password"),
    ('-H "Authorization: Bearer {}"', RANDOM, "bearer token"),
    ("Authorization: Basic {}", "c2hvcDp0dWxpcHM=", "bearer token"),
    ("The wifi password: {}.", "Tulips!2026", "password"),
    ("DB_PASS={}\n", "hunter22", "password"),
    ("Server=db;Password={};Pooling=true", "hunter22", "password"),
    ("mysql --user shop --password {} orders", "hunter22", "password"),
    ("Run `mysql -u root -p{} shop`.", "tulips", "password"),
    ("CREATE USER app IDENTIFIED BY '{}';", "two tulips", "password"),
    ("<Password>{}</Password>", "hunter22", "password"),
    ("curl -s -u 'shop:{}' https://example.org", "hunter22", "password"),
    ('{{"apiKey": "{}"}}', RANDOM, "api key"),
    ("aws_secret_access_key = {}", "wJal/" + RANDOM, "api key"),
    ("client_secret: {}", "9f86d081884c7d659a2feaa0c55ad015", "api key"),
    ("/cb?access_token={}&state=1", RANDOM, "api key"),
]

HARMLESS = [
    "commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b and 123e4567-e89b-12d3-a456-426614174000",
    "rel-7.3.1-kestrel, task-management-dashboard-2026-q1, sk-learn-compatible-estimators",
    "The secret: patience. A token: gratitude. Password: required. Reset your password: today!",
    'password = request.form["password"]',
    "password = get_password(user1)",
    "password: Optional[str] = None",
    "private_key: PKCS7PrivateKeyTypes,",
    "Pass --password followed by it, or --password $DB_PASS2, or curl -u user:password, or run -u app:group22",
    "We moved off mysql and ran find . -print, then the login step: mkdir -p data. The password 'reset' link.",
    "password=self.password2",
    "token = base64.b64decode(payload)",
    "max_tokens=4096, token: 1234567890123456, cache_key = 9f86d081884c7d659a2feaa0c55ad015",
    "API_KEY=${OPENAI_KEY_2026_PROD} password=<your-password-1> api_key: your-api-key-goes-here-1",
    "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, and the first-pass: 2026-03-14",
    "postgres://user:password@localhost and https://example.org:8080/a@b and ssh://git@host:22",
    "Bearer authentication-scheme; the bearer instruments",
    f"A file that opens with {BEGIN} is a key.",
    "private_key: /etc/ssl/private/shop-2026.pem",
]


@pytest.mark.parametrize(("frame", "secret", "kind"), SECRETS)
def test_a_secret_is_masked_and_nothing_else_changes(frame, secret, kind):
    assert mask(frame.format(secret)) == (frame.format(f"[masked:{kind.replace(' ', '-')}]"), [kind])


@pytest.mark.parametrize("text", HARMLESS)
def test_prose_code_hashes_and_placeholders_are_left_alone(text):
    assert mask(text) == (text, [])


PIECES = [frame.format(secret) for frame, secret, _ in SECRETS] + HARMLESS + [" ", "\n", "password=", "://"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=6).map("".join))
def test_masking_twice_changes_nothing(text):
    masked, _ = mask(text)
    assert mask(masked) == (masked, [])
