// Attention, recurrent layers and control flow. Table.inc explains the rows.

// Attention

// The inputs are the queries, the keys and the values, and perhaps a mask. After a mask may come the number of keys
// that precede the first query's own. A scale of 0 stands for 1 / sqrt(the keys' width). With zeroesNan, weights that
// would be NaN are 0, as PyTorch's exports ask. Where a mask of bools is false, the score is maskedScore.
SD_SCHEMA(Attention, (bool, causal, false), (double, scale, 0), (bool, zeroesNan, false), (double, maskedScore, -HUGE_VAL))
SD_OP(attention, Attention, Attention)
SD_METHOD(attention, attention, "softmax(scale * queries keys^T) values, for arrays [..., heads, tokens, width].",
          (Array, keys), (Array, values), (Optional, causal), (Optional, scale))
SD_METHOD(maskedAttention, attention, "The same, over the keys that a mask allows. One of floats is added to the scores.",
          (Array, keys), (Array, values), (Array, mask), (Optional, causal), (Optional, scale))
SD_OP(attention_with_past, AttentionWithPast, Attention)
SD_LIST_METHOD(attentionWithPast, attention_with_past, "Attends to past and new keys, and gives the joined keys and values too.",
               (Array, keys), (Array, values), (Array, pastKeys), (Array, pastValues), (Optional, causal), (Optional, scale))
SD_LIST_METHOD(maskedAttentionWithPast, attention_with_past, "The same, with a mask over the joined keys.", (Array, keys),
               (Array, values), (Array, pastKeys), (Array, pastValues), (Array, mask), (Optional, causal), (Optional, scale))

SD_SCHEMA(Rotary, (bool, interleaved, false))
SD_OP(rotary_embedding, RotaryEmbedding, Rotary)
SD_METHOD(rotaryEmbedding, rotary_embedding, "Turns pairs of the last axis's first elements, by an angle for each pair.",
          (Array, cosines), (Array, sines), (Optional, interleaved))

// Recurrent layers

// The inputs are x, the weights, the recurrent weights and their two biases. Then may come the first states, the
// lengths, and an LSTM's peepholes. Cells.h explains the parameters.
SD_SCHEMA(Recurrent, (bool, backwards, false), (bool, resetsFirst, false), (bool, couplesGates, false), (Long, cell, 0),
          (Integers, gates), (Integers, activations), (Reals, slopes), (double, clip, 0), (double, cellClip, 0))
SD_OP(lstm_layer, Lstm, Recurrent)
SD_LIST_METHOD(lstm, lstm_layer, "An LSTM over x [time, batch, features]: all outputs, the last, and the last cell state.",
               (Array, weights), (Array, recurrentWeights), (Array, bias), (Array, recurrentBias), (Arrays, start),
               (Optional, backwards))
SD_OP(gru_layer, Gru, Recurrent)
SD_LIST_METHOD(gru, gru_layer, "A GRU: all outputs, and the last.", (Array, weights), (Array, recurrentWeights),
               (Array, bias), (Array, recurrentBias), (Arrays, start), (Optional, backwards), (Optional, resetsFirst))
SD_OP(rnn_layer, Rnn, Recurrent)
SD_LIST_METHOD(rnn, rnn_layer, "A plain recurrent layer with tanh: all outputs, and the last.", (Array, weights),
               (Array, recurrentWeights), (Array, bias), (Array, recurrentBias), (Arrays, start), (Optional, backwards))

// Steps

SD_SCHEMA(ReverseSequence, (Long, timeAxis, 0), (Long, batchAxis, 1))
SD_OP(reverse_sequence, ReverseSequence, ReverseSequence)
SD_METHOD(reverseSequence, reverse_sequence, "Reverses as many first steps of each sequence as its length says.",
          (Array, lengths), (Optional, timeAxis), (Optional, batchAxis))

// Control flow, which sd::graph::Graph has the methods for

// The counts are of the states that a loop carries, and of the sequences that a scan goes through.
SD_SCHEMA(Control, (Regions, regions), (Long, states, 0), (Long, sequences, 0))
SD_OP(if_else, IfElse, Control, .listed = false)
SD_OP(loop, Loop, Control, .listed = false)
SD_OP(scan, Scan, Control, .listed = false)

// What only formulas and passes emit

SD_OP(attention_formula, AttentionFormula, Attention, .listed = false)
SD_OP(recurrence, Recurrence, Recurrent, .listed = false)
