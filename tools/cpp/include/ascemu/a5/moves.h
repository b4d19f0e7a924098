// The enumerations of the 950's copies. Those that it shares with A2 are in types.h.
#pragma once

// The fixpipe's second conversion. Only NoConv is emulated.
enum QuantMode_post {
    NoConv, VQS162B8_POST, QS162B8_POST, VQF162B8_POST, QF162B8_POST, VQS162S4_POST, QS162S4_POST, VQF162S4_POST,
    QF162S4_POST, VQS162S16_POST, QS162S16_POST, VQF162S16_POST, QF162S16_POST,
};
