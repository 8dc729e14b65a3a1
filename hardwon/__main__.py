import sys


def main() -> None:
    """An agent waits for a hook at every prompt, so that one command goes round click."""
    match sys.argv[1:]:
        case ["hook", event] if event.isalpha():
            from hardwon.cli.hooks.running import run_hook

            run_hook(event)
        case _:
            from hardwon.cli.main import main as command

            command(prog_name="hardwon")


if __name__ == "__main__":
    main()
