from flowtap.cli import main

main(prog_name="flowtap")
