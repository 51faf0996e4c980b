from tkgqa.cli import main

raise SystemExit(main())
