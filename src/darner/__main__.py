from darner.cli.app import main

main()
