"""Failures as Android's Java programs report them."""


class JavaException(Exception):
    """Its text begins with the name of the class, as Java prints it."""

    @property
    def trace(self) -> str:
        return f"{self}\n\tat android.os.Binder.execTransact(Binder.java:1154)"

    def in_command(self, name: str) -> str:
        """As a system service reports it, with exit code 255."""
        return f"\nException occurred while executing '{name}':\n{self.trace}"


def denial(permission: str) -> JavaException:
    return JavaException(f"java.lang.SecurityException: Permission denial: requires android.permission.{permission}")
