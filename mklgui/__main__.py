from mklgui.cli import main

main()
