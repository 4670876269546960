from kubeleague.cli.main import main

main()
