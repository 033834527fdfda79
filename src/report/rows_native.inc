    {"disasm", "REGEX", "The machine code of matching functions, with the cost of each instruction",
     .write = write_disasm},
    {"weblist", "REGEX", "Open the source and machine code of matching functions in a browser",
     .write = write_weblist, .extension = "html", .viewer = &browser},
