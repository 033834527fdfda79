#include "report/assets.h"

static const unsigned char page_style_bytes[] = {
#include "assets/page_style.inc"
};

static const unsigned char page_body_bytes[] = {
#include "assets/page_body.inc"
};

static const unsigned char page_script_bytes[] = {
#include "assets/page_script.inc"
};

static const unsigned char flamegraph_style_bytes[] = {
#include "assets/flamegraph_style.inc"
};

static const unsigned char flamegraph_script_bytes[] = {
#include "assets/flamegraph_script.inc"
};

#define ASSET(name) const struct str name = {(const char *)name##_bytes, sizeof name##_bytes}

ASSET(page_style);
ASSET(page_body);
ASSET(page_script);
ASSET(flamegraph_style);
ASSET(flamegraph_script);
