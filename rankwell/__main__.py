from rankwell.cli import main

main(prog_name="rankwell")
