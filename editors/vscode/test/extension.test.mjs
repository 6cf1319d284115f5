// One window serves all the tests, in order: it starts untrusted, as a new user's does.
import './scenarios/first-run.mjs';
import './scenarios/approvals.mjs';
import './scenarios/amendments.mjs';
import './scenarios/changes.mjs';
import './scenarios/controls.mjs';
import './scenarios/lifecycle.mjs';
