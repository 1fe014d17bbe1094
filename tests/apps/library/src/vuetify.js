import "vuetify/styles";
import { createVuetify } from "vuetify";
import {
  VAlert,
  VApp,
  VAppBar,
  VAppBarNavIcon,
  VBtn,
  VCard,
  VCardActions,
  VCardText,
  VDataTable,
  VDialog,
  VExpansionPanel,
  VExpansionPanels,
  VExpansionPanelText,
  VExpansionPanelTitle,
  VForm,
  VList,
  VListItem,
  VMain,
  VMenu,
  VNavigationDrawer,
  VProgressCircular,
  VSelect,
  VSkeletonLoader,
  VSnackbar,
  VSpacer,
  VSwitch,
  VTab,
  VTabs,
  VTabsWindow,
  VTabsWindowItem,
  VTextField,
  VWindow,
  VWindowItem,
} from "vuetify/components";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";

// Vuetify's own opacities leave labels, hints and focused buttons under 4.5:1.
const variables = { "high-emphasis-opacity": 1, "medium-emphasis-opacity": 0.85, "focus-opacity": 0.06 };
const field = { variant: "outlined", color: "primary" };

export const vuetify = createVuetify({
  components: {
    VAlert,
    VApp,
    VAppBar,
    VAppBarNavIcon,
    VBtn,
    VCard,
    VCardActions,
    VCardText,
    VDataTable,
    VDialog,
    VExpansionPanel,
    VExpansionPanels,
    VExpansionPanelText,
    VExpansionPanelTitle,
    VForm,
    VList,
    VListItem,
    VMain,
    VMenu,
    VNavigationDrawer,
    VProgressCircular,
    VSelect,
    VSkeletonLoader,
    VSnackbar,
    VSpacer,
    VSwitch,
    VTab,
    VTabs,
    VTabsWindow,
    VTabsWindowItem,
    VTextField,
    VWindow,
    VWindowItem,
  },
  icons: { defaultSet: "mdi", aliases, sets: { mdi } },
  defaults: {
    VBtn: { variant: "flat" },
    VTextField: field,
    VSelect: field,
    VSwitch: { color: "primary", inset: true, hideDetails: true },
  },
  theme: {
    defaultTheme: "system",
    themes: {
      light: {
        variables,
        colors: {
          background: "#f8f3e8",
          surface: "#fffdf8",
          primary: "#17544a",
          "on-primary": "#ffffff",
          secondary: "#8a3b12",
          "on-secondary": "#ffffff",
          error: "#a3161c",
          "on-error": "#ffffff",
        },
      },
      dark: {
        variables,
        colors: {
          background: "#131a18",
          surface: "#1d2724",
          primary: "#8fd9c8",
          "on-primary": "#06211c",
          secondary: "#f3b98f",
          "on-secondary": "#2d1404",
          error: "#ffb4ab",
          "on-error": "#3b0806",
        },
      },
    },
  },
});

/** Vuetify gives a select's wrapper the combobox role too, but names only the input inside it. */
export function named(select) {
  const label = select.querySelector("input[role=combobox]").getAttribute("aria-labelledby");
  select.querySelector(".v-field").setAttribute("aria-labelledby", label);
}
