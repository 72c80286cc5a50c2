import pytest

from pactrun.sandbox.output import Redactor
from pactrun.stage.settings_files import secrets_in, without_secrets

SECRET = {
    "secrets.py": [
        'SECRET_KEY = "|dummy-9$x|"',
        "api_token: str = '|dummy-77|'",
        "DATABASES = {'default': {'NAME': 'shop', 'PASSWORD': '|shop|'}}",
        'STRIPE = os.getenv("STRIPE_KEY", "|dummy_123|")',
        'os.environ["DB_PASS"] = "|pass123|"',
        'BROKER = "amqp://app:|dummy-pw-1|@queue/"',
        'MAPS = "|dummyA8x2Kq9Zr4Lw7Tb3Vn6Y|"',
    ],
    "wp-config.php": ["define('DB_PASSWORD', '|dummy-55|');", "['token' => '|dummy-56|']"],
    "appsettings.Development.json": ['{"Default": "Server=db;User Id=sa;Password=|Dummy!234|;"}'],
    "config/database.yml": ["  password: |dummy-31| # mine", "password: |shop|"],
    "application-local.properties": ["spring.datasource.password=|dummy-32|"],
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
"""


@pytest.mark.parametrize("name", SECRET)
def test_a_value_is_found_by_its_name_or_its_look(name):
    for line in SECRET[name]:
        before, value, after = line.split("|")
        text = before + value + after
        assert without_secrets(name, text.encode()).decode() == f"{before}[redacted]{after}"
        shown = Redactor(secrets_in(name, text.encode())).scrub_text(f"{text} import shop")
        assert shown.count(value) == f"{before}{after} import shop".count(value) and "import shop" in shown


def test_ordinary_settings_are_no_secrets():
    assert secrets_in("local_settings.py", PUBLIC.encode()) == []
