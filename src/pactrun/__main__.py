from pactrun.cli import main

main()
