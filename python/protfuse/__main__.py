from protfuse.cli import main

main()
