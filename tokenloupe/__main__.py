from tokenloupe.cli import main

main()
