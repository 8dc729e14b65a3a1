from hardwon.cli.main import main

main(prog_name="hardwon")
