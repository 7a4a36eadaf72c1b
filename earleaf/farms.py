"""Adding and renaming farms."""

from core.errors import InputError
from core.roles import Role
from core.wording import clean_name
from db import accounts, farms
from db.farms import Farm
from earleaf.access import Access


def add(access: Access, name: str) -> Farm:
    """An owner may start another farm. They own it, and nobody else sees it until invited."""
    with access.write(Role.OWNER) as connection:
        farm = farms.add(connection, _checked(name))
        if access.account_id is not None:
            accounts.set_role(connection, access.account_id, farm.id, Role.OWNER)
        return farm


def rename(access: Access, name: str) -> None:
    with access.write(Role.OWNER) as connection:
        farms.rename(connection, access.farm.id, _checked(name))


def _checked(name: str) -> str:
    if not (name := clean_name(name)):
        raise InputError("A farm needs a name.")
    return name
