"""The `stayalive` program. It imports nothing before Ctrl-C can be caught."""


def main() -> None:
    try:
        from . import cli

        cli.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
