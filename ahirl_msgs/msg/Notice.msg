# The policy node's answer to a click or a command, or news for the operator.

string PLAIN="plain"
string GOOD="good"
string BAD="bad"

Tick tick
string id     # That of the click or command; empty for news
bool refused
string text   # One line; empty if there is nothing to tell
string tone
