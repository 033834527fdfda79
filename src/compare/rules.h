/* Reading a rule of -fail_if. */
#pragma once

#include "profile/quantity.h"
#include "query/ranking.h"

/* SCOPE>LIMIT. Its strings point into the text that it was read from. */
struct rule {
    struct str text;
    bool on_total;
    enum measure measure; /* unless `on_total` */
    struct str pattern;   /* empty for every row that is not small */
    amount limit;
    struct str unit; /* "%", a unit's name, or empty */
};

MUST_CHECK bool rule_parse(struct rule *rule, struct str text, struct error *err);
