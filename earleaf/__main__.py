from earleaf.cli import main

main()
