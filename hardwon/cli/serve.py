import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
def serve(host: str, port: int) -> None:
    """Run the web server, worker and scheduler until Ctrl-C."""
    from hardwon.server.launcher import launch

    launch(host, port)
