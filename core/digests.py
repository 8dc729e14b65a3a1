import hashlib


def digest(secret: str) -> str:
    """What is stored in a secret's place. 256 random bits need no salt and no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()
