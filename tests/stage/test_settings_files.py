import pytest

from pactrun.sandbox.output import Redactor
from pactrun.stage.settings_files import secrets_in, secrets_in_hidden, without_secrets

SECRET = {
    "secrets.py": [
        'SECRET_KEY = "|dummy-9$x|"',
        "api_token: str = '|dummy-77|'",
        "DATABASES = {'default': {'NAME': 'app', 'PASSWORD': '|shop|'}}",
        'STRIPE = os.getenv("STRIPE_KEY", "|dummy_9x2kq7_123|")',
        'os.environ["DB_PASS"] = "|pass123|"',
        'BROKER = "amqp://app:|dummy-pw-1|@queue/"',
        'SMTP_PASSWORD = "|$uperS3cret9|"',
        'SMTP_PASSWORD = "|%Tr0ub4dor&3|"',
        'API_SECRET = "|/k3Jx9Qm2|"',
        'ADMIN_PASSWORD = "|correct-horse-battery|"',
        'AUTH = ("app", "|Tupl3Pass88|")',
        'get(url, auth=HTTPBasicAuth("app", "|Pelican77|"))',
        'EMAIL_HOST_PASSWORD = "|correcthorse|"',
        'SESSION_ID = "|dummyA8x2Kq9Zr4Lw7Tb3Vn6Y|"',
        'DB_PASSWORD_STAGING = "|marmot-Tulip-42|"',
        'MAPS = "|dummyA8x2Kq9Zr4Lw7Tb3Vn6Y|"',
    ],
    "wp-config.php": ["define('DB_PASSWORD', '|dummy-55|');", "['token' => '|dummy-token-5612|']"],
    "appsettings.Development.json": ['{"Default": "Server=db;User Id=sa;Password=|Dummy!234|;"}'],
    "config/database.yml": ["  password: |dummy-31| # mine", "password: |shop|"],
    "application-local.properties": ["spring.datasource.password=|dummy-32|", "mail.password=|!dummy-35|"],
    "web.config": ['<add key="ApiKey" value="|dummy-33|" />', "<password>|dummy-34|</password>"],
}
PUBLIC = """
PASSWORD = os.environ["PASSWORD"]
token = read_token()
AUTH_USER_MODEL = "users.User"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
STORAGE = "storages.backends.s3boto3.S3Boto3StorageBackend"
TOKEN_URL = "https://login.example/oauth2/token"
KEY_FILE = "certs/dev1.pem"
CACHE_KEY_PREFIX = "shop1"
DATABASE_URL = "postgres://postgres:postgres@localhost/shop"
SORT = {"key": "name"}
API_KEY = "${API_KEY}"
DB = {"password": "$DB_PASSWORD", "secret": "%(secret)s", "pwd": "/run/secrets/db", "pass": "{{ vault }}"}
HASH_KEY = "sha256"
SORT_KEY = "address1"
OPTIONS = {"auth": "oauth2", "cache_key": "v1-deps", "token": "user-42", "credentials": "include"}
ORDER_KEY = "createdAt"
STORAGE_KEY = "myapp-settings-v2"
UNK_TOKEN = "unknown"
LED_PIN = "GPIO17"
ERRORS = {"password": "Password is required"}
SECRET_KEY = "dev-secret-key"
MINIO_ROOT_PASSWORD = "minioadmin"
DEFAULT_PASSWORD = "password123"
DATABASES = {"USER": "warehouse", "PASSWORD": "warehouse"}
CACHE_KEY = "product_list_2024"
BUILD = {"buildId": "Xk29fLq8ZpW3mN7vRt5Yb", "projectKey": "acme_shop2", "password": "Enter your password"}
AUTHENTICATION_BACKENDS = ("shop.First", "shop.Second")
"""


@pytest.mark.parametrize("name", SECRET)
def test_a_value_is_found_by_its_name_or_its_look(name):
    for line in SECRET[name]:
        before, value, after = line.split("|")
        text = before + value + after
        (redacted,) = {secret.choices[0] for secret in secrets_in(name, text.encode())}
        assert without_secrets(name, text.encode(), [redacted]).decode() == f"{before}[redacted]{after}"
        shown = Redactor([redacted]).scrub_text(f"{text} import shop")
        assert shown == f"{before}[redacted]{after} import shop"
        assert redacted == value or value == "shop"


def test_ordinary_settings_are_no_secrets():
    assert secrets_in("local_settings.py", PUBLIC.encode()) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "NODE_ENV=production\nDB_PASSWORD=postgres\nexport API_KEY=dummy-4x7-pass\n"),
        (".netrc", "machine a.example login me password dummy-4x7-pass-1\n"),
        ("a.pem", "-----BEGIN PRIVATE KEY-----\n" + "dummy4x7" * 6 + "\n"),
        ("db_password.txt", "dummy-4x7-pass\n"),
    ],
)
def test_a_hidden_file_gives_its_secret_and_no_setting(name, text):
    (secret,) = set(secrets_in_hidden(name, text.encode()))
    assert secret.value == text.split()[-1].removeprefix("API_KEY=")
