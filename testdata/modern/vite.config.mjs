// Dependencies are named here so that Vite never finds one late and reloads the page.
export default {
  optimizeDeps: { include: ["react", "react/jsx-dev-runtime", "react-dom/client", "@mui/material"] },
};
