import { createRoot } from "react-dom/client";
import { JobPage } from "./editor/JobPage";
import { JobsPage } from "./jobs/JobsPage";
import { openJob } from "./model/address";

const job = openJob();
const root = document.getElementById("root");
if (root) createRoot(root).render(job === null ? <JobsPage /> : <JobPage job={job} />);
